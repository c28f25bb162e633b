#!/bin/sh
set -eu

printf '#!/bin/sh\r\necho started\r\n' >run.sh
chmod +x run.sh
