echo '.globl _start; _start: mov r0, #0; mov r7, #1; svc #0' >exit.s
clang --target=armv7-linux-gnueabihf -fuse-ld=lld -nostdlib -static -o app exit.s
