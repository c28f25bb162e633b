#!/bin/sh
set -eu

shared() { cc -shared -fPIC "$@"; }
echo 'V1 { global: *; };' >versions
mkdir first second elsewhere

# Three builds of one library. The last has another name, and finds its own dependency by $ORIGIN.
shared -o elsewhere/libpart.so word.c -DNAME=part -DWORD='"elsewhere"'
shared -o first/libword.so word.c -DNAME=word -DWORD='"first"' -Wl,--version-script=versions,-soname,libword.so
shared -o second/libword.so word.c -DNAME=word -DWORD='"second"' -Wl,--version-script=versions,-soname,libword.so
shared -o elsewhere/libother.so word.c -DNAME=word -DWORD='part()' -Wl,--version-script=versions,-rpath,'$ORIGIN' -Lelsewhere -lpart

# Each of these has a helper of its own, and calls whichever the loader finds.
shared -o first/libleft.so helper.c -DNAME=left
shared -o first/libright.so helper.c -DNAME=right
shared -o provider.so word.c -DNAME=helper -DWORD='"provider"'
shared -o extra.so word.c -DNAME=extra -DWORD='"extra"'
shared -o needy.so word.c -DNAME=needy -DWORD='extra()' -Wl,--unresolved-symbols=ignore-all
shared -o user.so word.c -DNAME=user -DWORD='word()' -Lfirst -lword -Wl,-rpath,'$ORIGIN/first'
shared -o liar.so liar.c -fno-builtin

cc -o app main.c -fno-builtin -Lfirst -lword -lleft -lright -ldl -Wl,-rpath,'$ORIGIN/first:$ORIGIN/second'
