long server_quota(void);

long handle(long n) { return ((unsigned __int128)n << 64) / server_quota(); }
