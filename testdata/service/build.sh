set -e
for n in 1 2; do
    for name in same upgraded gone relinked; do
        cc -shared -fPIC -DNAME=$name -DRELEASE=$n -o lib$name.so.$n lib.c
    done
done
for name in same upgraded gone; do cp lib$name.so.1 lib$name.so; done
ln -s librelinked.so.1 librelinked.so
cc -o app main.c -Wl,-z,lazy,-rpath,'$ORIGIN' -L. -lsame -lupgraded -lgone -lrelinked
