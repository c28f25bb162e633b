clang --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib -o code code.s
