script() { mkdir -p "$(dirname "$1")"; printf "$2" > "$1"; chmod "${3:-755}" "$1"; }
script named/absent '#!/opt/absent/sh\n'
script named/plain '#!/bin/sh\n' 644
script sound/sourced.sh '#!/bin/sh\r\n' 644
script sound/lib.rs '#![no_std]\r\n'
script sound/tool.pl '#!/usr/bin/perl -w\r\nexit 0;\r\n'
mkdir sound/testdata
echo 'int main(void) { return 0; }' | gcc -xc - -o sound/app
install -m 644 sound/app sound/testdata/sample
