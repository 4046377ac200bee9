"""Builds the Cython extensions; everything else is declared in pyproject.toml."""

import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path("src")
HEADERS = [path.as_posix() for path in SOURCE.rglob("*.h")]
# Cython's own support code is compiled once, into this module, and not into each of the others.
SUPPORT = "backgammon._native.cython_support"
IS_X86_64 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
WIDE_FLAGS = ["-mavx2", "-mfma", "-mbmi", "-mbmi2", "-mlzcnt", "-mpopcnt"]
WIDEST_FLAGS = ["-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512vnni"]


def flags(module: str, compiler: str) -> list[str]:
    """Portable flags, but for `*_avx2` and `*_avx512`, which load only on a CPU that runs them."""
    wide = IS_X86_64 and module.endswith(("_avx2", "_avx512"))
    if compiler == "msvc":
        return ["/O2", *(["/arch:AVX2"] if wide else [])]
    widest = WIDEST_FLAGS if module.endswith("_avx512") else []
    return ["-O3", "-g0", *(WIDE_FLAGS + widest if wide else [])]


class BuildExtensions(build_ext):
    def build_extension(self, ext: Extension) -> None:
        ext.extra_compile_args = flags(ext.name, self.compiler.compiler_type)
        super().build_extension(ext)


def extension(path: Path) -> Extension:
    return Extension(
        ".".join(path.relative_to(SOURCE).with_suffix("").parts),
        [path.as_posix()],
        include_dirs=[(SOURCE / "backgammon" / "_native").as_posix(), path.parent.as_posix()],
        define_macros=[("BG_PLAIN", "1")] if path.stem.endswith("_plain") else [],
        depends=HEADERS,
    )


setup(
    cmdclass={"build_ext": BuildExtensions},
    options={"build_ext": {"parallel": 2}},
    ext_modules=cythonize(
        [Extension(SUPPORT, []), *map(extension, sorted(SOURCE.rglob("*.pyx")))],
        shared_utility_qualified_name=SUPPORT,
        build_dir="build/cython",
        include_path=[str(SOURCE)],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "freethreading_compatible": True,
        },
    ),
)
