here='-L. -Wl,--no-as-needed,-rpath,$ORIGIN'
module() { $1 -fPIC -shared -I/usr/include/python3.11 module.c -DNAME=$2 -DCALL=$3 "${@:4}" -o $2.so; }
for folder in mixed same; do
  mkdir $folder
  cp ./*.c $folder
  (
    cd $folder
    gcc -fPIC -shared -fopenmp slot.c -o libslot.so
    module gcc early slot $here -lslot
    module "$([ $folder = mixed ] && echo clang || echo gcc)" late slots_used team.c -fopenmp $here -lslot
  )
done
