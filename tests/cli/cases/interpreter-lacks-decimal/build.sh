for name in whole lacking; do
  mkdir -p $name/bin $name/lib/python3.11/site-packages
  cp /usr/bin/python3.11 $name/bin
  ln -s python3.11 $name/bin/python3
  cp -rL /usr/lib/python3.11/{*.py,collections,encodings,importlib,lib-dynload,re} $name/lib/python3.11
  rm -f $name/lib/python3.11/lib-dynload/*-311d-*
done
rm lacking/lib/python3.11/lib-dynload/_decimal.*
