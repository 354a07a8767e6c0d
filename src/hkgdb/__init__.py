"""Learn disease-to-symptom graphs from health records. Every command is a call here.

``__init__.pyi`` lists the public names. Each is imported on first use, so that
``import hkgdb`` and ``hkgdb --help`` load no numeric library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
