# The Debian package. .ci/release runs nfpm on this in an unpacked archive.
name: ldtui
version: ${VERSION}
arch: ${ARCH}
section: devel
maintainer: ldtui
description: |
  debugger, flight recorder and doctor for the dynamic loader
  ldtui steps a program through library search, mapping, relocation and
  initializers, records such a run, and explains why one failed.
suggests: [gcc]
contents:
  - { src: ldtui, dst: /usr/bin/ldtui }
  - { src: man/*, dst: /usr/share/man/man1/ }
  - { src: README.md, dst: /usr/share/doc/ldtui/README.md }
  - { src: CHANGELOG.md, dst: /usr/share/doc/ldtui/CHANGELOG.md }
  - { src: NOTICES, dst: /usr/share/doc/ldtui/copyright }
  - { src: docs, dst: /usr/share/doc/ldtui/docs, type: tree }
  - { src: completions/ldtui.bash, dst: /usr/share/bash-completion/completions/ldtui }
  - { src: completions/ldtui.zsh, dst: /usr/share/zsh/vendor-completions/_ldtui }
  - { src: completions/ldtui.fish, dst: /usr/share/fish/vendor_completions.d/ldtui.fish }
