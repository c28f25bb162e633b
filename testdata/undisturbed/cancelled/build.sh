#!/bin/sh
set -eu
c++ -O1 -Wall -Wl,-z,now -o app main.cpp -pthread
