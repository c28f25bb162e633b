#!/bin/sh
set -eu

{
    echo '#include <string>'
    for type in char short int long float double bool unsigned 'char *' 'int *' 'const std::string &'; do
        echo "int measure($type) { return 0; }"
    done
} | c++ -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI=0 -x c++ -o libsize.so -
c++ -shared -fPIC -o plugin.so plugin.cpp -Wl,--no-as-needed -L. -lsize -Wl,-rpath,'$ORIGIN'
cc -o host host.c
