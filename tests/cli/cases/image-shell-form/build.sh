. ./image.sh
gcc -fPIC -shared answer.c -Wl,-soname,libanswer.so.1 -o libanswer.so.1
gcc main-answer.c libanswer.so.1 -o app
gcc main.c -o program
glibc base; copy /bin/dash /usr/bin/sh; config --config.entrypoint /bin/sh --config.entrypoint -c

from base absent; config --config.cmd '/app --serve'
from absent not-executable; copy program /app 644
from absent plain; copy program /app
from absent no-path; copy app /app; copy libanswer.so.1 /opt/libanswer.so.1
from no-path sets-path; config --config.cmd 'LD_LIBRARY_PATH=/opt /app'

head -c 3000 program > cut
from plain cut-program; copy cut /usr/bin/tool
from plain cut-sample; copy cut /srv/testdata/tool; copy main.c /srv/libnothing.so 644
