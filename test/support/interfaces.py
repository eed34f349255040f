"""Builds a ROS interface package for rclpy, with ROS's own generators and the C compiler.

CMake would also build the C++ bindings, which takes several times as long. The result is kept in
the temporary folder, under a digest of all that it depends on.
"""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import numpy as np

PREFIX = Path(sys.prefix)
USED = [
    "builtin_interfaces",
    "geometry_msgs",
    "nav_msgs",
    "service_msgs",
    "std_msgs",
    "unique_identifier_msgs",
    "action_msgs",
]
FAST_DDS, INTROSPECTION = "rosidl_typesupport_fastrtps_c", "rosidl_typesupport_introspection_c"
# Each generator's function, and its arguments after the first.
GENERATORS = {
    "rosidl_generator_type_description": ["generate_type_hash"],
    "rosidl_generator_c": ["generate_c"],
    INTROSPECTION: ["generate_c"],
    FAST_DDS: ["generate_typesupport_fastrtps_c"],
    "rosidl_typesupport_c": ["generate_c", [FAST_DDS, INTROSPECTION]],
    "rosidl_generator_py": ["generate_py", ["rosidl_typesupport_c"]],
}


def build(package, definitions):
    """A folder for PYTHONPATH. `definitions` has the text of files such as `action/Go.action`."""
    inputs = [package, definitions, sys.prefix, sys.version, version("rclpy"), np.__version__]
    digest = hashlib.sha256(json.dumps(inputs).encode() + Path(__file__).read_bytes())
    folder = Path(tempfile.gettempdir(), f"{package}-{os.getuid()}-{digest.hexdigest()[:16]}")
    folder.mkdir(0o700, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "built").exists():
            _generate(folder, package, definitions)
            _compile(folder, package)
            (folder / "built").touch()
    return folder / "rosidl_generator_py"


def _generate(folder, package, definitions):
    from rosidl_adapter import convert_to_idl

    source, idls = folder / "source", []
    for name, text in definitions.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
        idls.append(convert_to_idl(source, package, Path(name), source).relative_to(source))
    hashes = folder / "rosidl_generator_type_description" / package
    for generator, (function, *more) in GENERATORS.items():
        templates, output = PREFIX / "share" / generator / "resource", folder / generator / package
        (output / "msg").mkdir(parents=True, exist_ok=True)
        arguments = {
            "package_name": package,
            "output_dir": output,
            "template_dir": templates,
            "idl_tuples": [f"{source}:{idl}" for idl in idls],
            "include_paths": [f"{used}:{PREFIX / 'share' / used}" for used in USED],
            "type_description_tuples": [f"{i}:{hashes / i.with_suffix('.json')}" for i in idls],
            "target_dependencies": [],
        }
        (folder / "arguments.json").write_text(json.dumps(arguments, default=str))
        getattr(import_module(generator), function)(str(folder / "arguments.json"), *more)
        for header in templates.glob("*visibility_control.h.in"):
            text = header.read_text().replace("@PROJECT_NAME@", package)
            text = text.replace("@PROJECT_NAME_UPPER@", package.upper())
            (output / "msg" / header.stem).write_text(text)


def _compile(folder, package):
    """ROS asks for each type support by its library's name, and is given the one that is loaded."""
    run = partial(subprocess.run, check=True)
    includes = [sysconfig.get_path("include"), np.get_include(), PREFIX / "include"]
    includes += [*(folder / name for name in GENERATORS), *(PREFIX / "include").iterdir()]
    flags = ["-c", "-w", "-fPIC", *(f"-I{path}" for path in includes)]
    sources = [file for file in folder.rglob("*.c*") if file.suffix in (".c", ".cpp")]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda file: run(["gcc", *flags, file, "-o", f"{file}.o"]), sources))

    def link(name, *generators):
        objects = [file for part in generators for file in (folder / part).rglob("*.o")]
        flags = ["-shared", "-Wl,--no-as-needed", f"-Wl,-soname,{name},-rpath,{output}"]
        run(["g++", *flags, *objects, *libraries, "-o", output / name])
        libraries.append(output / name)

    output = folder / "rosidl_generator_py" / package
    kinds = ["rosidl_generator_c", "rosidl_typesupport_c", FAST_DDS, INTROSPECTION]
    libraries = [PREFIX / f"lib/lib{used}__{kind}.so" for used in USED for kind in kinds]
    libraries += [PREFIX / f"lib/lib{name}.so" for name in (*kinds[1:], "fastcdr")]
    libraries += [PREFIX / f"lib/lib{used}__rosidl_generator_py.so" for used in USED]
    link(f"lib{package}__rosidl_typesupport_c.so", "rosidl_generator_c", "rosidl_typesupport_c")
    link(f"lib{package}__{INTROSPECTION}.so", INTROSPECTION)
    link(f"lib{package}__{FAST_DDS}.so", FAST_DDS)
    link(f"{package}_s__rosidl_typesupport_c.so", "rosidl_generator_py")
