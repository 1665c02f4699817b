. ./image.sh
gcc -fPIC -shared answer.c -Wl,-soname,libanswer.so.1 -o libanswer.so.1
gcc main-answer.c libanswer.so.1 -o app
glibc base; copy app /app; copy libanswer.so.1 /opt/lib/libanswer.so.1
config --config.cmd /app --config.env LD_LIBRARY_PATH=lib --config.workingdir /opt

mkdir -p empty again/opt/lib; cp libanswer.so.1 again/opt/lib; touch again/opt/lib/.wh..wh..opq
from base deleted; umoci insert --rootless --image deleted:latest --history.created_by 'RUN rm -r /opt/lib' --whiteout /opt/lib
from base emptied; umoci insert --rootless --image emptied:latest --opaque empty /opt/lib
from base emptied-last; add -C again opt/lib/libanswer.so.1 opt/lib/.wh..wh..opq
from deleted inserted; umoci insert --rootless --image inserted:latest libanswer.so.1 /opt/lib/libanswer.so.1
from base command-deleted; umoci insert --rootless --image command-deleted:latest --whiteout /app
from deleted preloaded; copy libanswer.so.1 /srv/first.so; config --config.env LD_PRELOAD=/srv/first.so
from base by-origin; config --config.env 'LD_LIBRARY_PATH=$ORIGIN/opt/lib'
mkdir packed; mv emptied packed; tar -C packed -czf emptied.tar.gz emptied; mv packed/emptied .
