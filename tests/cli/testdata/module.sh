#!/bin/bash
# module.sh FILE EXPRESSION [FLAG...]: builds an extension module that is linked with no runtime.
file=$1 expression=$2 base=${1##*/}
mkdir -p "$(dirname "$file")"
exec gcc -shared -fPIC -nodefaultlibs "$(dirname "$0")/module.c" "-DNAME=${base%%.*}" "-DEXPRESSION=$expression" "${@:3}" \
  -I/usr/include/python3.11 -o "$file"
