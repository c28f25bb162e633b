cc -O1 -Wall -static -o confine confine.c
