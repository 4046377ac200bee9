"""With backgammon, Cython and setuptools installed: python setup.py build_ext --inplace"""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import setup

import backgammon

# The folder that holds backgammon/_movegen.pxd, which Cython would miss in an editable install.
INSTALLED = str(Path(backgammon.__file__).parent.parent)

setup(name="lookahead", ext_modules=cythonize("lookahead.pyx", include_path=[INSTALLED]))
