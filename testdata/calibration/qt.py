import importlib
import sys

widgets = importlib.import_module(sys.argv[1] + ".QtWidgets")
app = widgets.QApplication([])
label = widgets.QLabel("hello")
label.show()
app.processEvents()
sys.exit(1)
