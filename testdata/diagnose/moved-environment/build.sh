#!/bin/sh
set -eu

printf '#!%s/venv/bin/python3\n' "$PWD" >tool
printf '#!/bin/sh\n./tool\n' >run.sh
chmod +x tool run.sh
