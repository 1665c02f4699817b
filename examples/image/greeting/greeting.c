const char *greeting(void) { return "serving"; }
