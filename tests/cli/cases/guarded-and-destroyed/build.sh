here='-L. -Wl,--no-as-needed,-rpath,$ORIGIN'
for name in first second; do
  gcc -fPIC -shared buffer.c -o libbuffer-$name.so
  g++ -std=c++17 -fPIC -shared guarded.cc -o libguarded-$name.so
done
echo 'int main(void) { return 0; }' > main.c
gcc main.c $here -lbuffer-first -lbuffer-second -o freed-twice
gcc main.c $here -lguarded-first -lguarded-second -o guarded
