. ./image.sh
gcc -fPIC -shared answer.c -Wl,-soname,libanswer.so.1 -o libanswer.so.1
gcc main-answer.c libanswer.so.1 -o app
glibc base; umoci unpack --rootless --image base:latest bundle; tar -C bundle/rootfs -czf base.tar.gz .

install -D -t whole/bin app; install -D -t whole/lib libanswer.so.1; install -D -t partial/bin app
for name in whole partial; do
  mkdir -m 755 $name/DEBIAN
  printf 'Package: app\nVersion: 1\nArchitecture: amd64\nMaintainer: none\nDescription: an app\n' > $name/DEBIAN/control
done
dpkg-deb --root-owner-group -Zxz --build whole whole.deb
dpkg-deb --root-owner-group -Zzstd --build partial partial.deb

truncate -s 3M whole/lib/libanswer.so.1; echo end >> whole/lib/libanswer.so.1
tar -C whole --sparse --format=gnu -cf sparse-gnu.tar bin lib
tar -C whole --sparse --format=pax -cjf sparse-pax.tar.bz2 bin lib
