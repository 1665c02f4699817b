long divide(long n);

int main(void) { return divide(12) != 1537228672809129301; }
