long divide(long n) { return ((unsigned __int128)1 << 64) / n; }
