echo 'int answer(void) { return 42; }' > lib.c
echo 'int main(void) { return 0; }' > main.c
count=0
for root in "$OLD_GLIBC" "$OLDEST_GLIBC"; do
  gcc -fPIC --sysroot="$root" -B"$root/usr/lib64" -L"$root/lib64" -L"$root/usr/lib64" load.c -ldl -o "load-$((++count))"
done
gcc -fPIE -pie -nostdlib -Wl,-e,answer lib.c -o pie
gcc -fPIC -shared -nostdlib lib.c -o moved.so
gcc main.c -o moved-app
for file in moved.so moved-app; do /usr/bin/python3 phdr.py $file align; done
mkdir -p mixed/lib64
cp -L "$OLDEST_GLIBC"/lib64/{ld-2.17.so,libdl.so.2} "$OLD_GLIBC/lib64/libc.so.6" mixed/lib64
ln -s ld-2.17.so mixed/lib64/ld-linux-x86-64.so.2
cp load-2 mixed/app
