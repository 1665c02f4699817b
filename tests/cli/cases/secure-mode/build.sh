echo 'int answer(void) { return 42; }' > lib.c
echo 'int answer(void); int main(void) { return answer() != 42; }' > main.c
for cc in gcc musl-gcc; do
  mkdir -p $cc/lib
  $cc -fPIC -shared lib.c -o $cc/lib/libone.so
  $cc -fPIC -shared -xc /dev/null -L$cc/lib -Wl,--no-as-needed,-rpath,'$ORIGIN' -lone -o $cc/lib/libtop.so
  $cc main.c -L$cc/lib -lone -Wl,-rpath,'$ORIGIN/lib' -o $cc/origin
  $cc main.c -L$cc/lib -lone -Wl,-rpath,"$PWD/$cc/lib" -o $cc/absolute
  $cc main.c -L$cc/lib -lone -Wl,-rpath,"\$ORIGIN/lib:$PWD/$cc/lib" -o $cc/both
  echo 'int main(void) { return 0; }' | $cc -xc - -L$cc/lib -Wl,--no-as-needed,-rpath,"$PWD/$cc/lib" -ltop -o $cc/library-origin
  for file in origin absolute both library-origin; do unshare -Ur /sbin/setcap cap_net_raw+ep $cc/$file; done
done
gcc main.c -Lgcc/lib -lone -Wl,-rpath,'.:$ORIGIN/gcc/lib' -o anywhere
cp gcc/lib/libone.so .
