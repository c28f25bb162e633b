import sys

import gi

gi.require_version("Gtk", sys.argv[1])
from gi.repository import GLib, Gtk

Gtk.Window().present()
for _ in range(20):
    GLib.MainContext.default().iteration(False)
sys.exit(1)
