"""Gives every call in the header each null, stale and foreign handle, and each null pointer, in turn.

Usage: bad_arguments.py HEADER SHARED_LIBRARY CHARACTER.glb
"""
import ctypes
import re
import sys

OK, ERROR_HANDLE, ERROR_PANIC = 0, 1, 11
GRAPH = b'{"rigwork_graph": 1, "layers": [{"name": "Base", "states": [{"name": "Walk", "clip": "Walk"}]}]}'
NUMBERS = {"float": ctypes.c_float(1), "bool": ctypes.c_bool(True), "uint32_t": ctypes.c_uint32(0), "size_t": ctypes.c_size_t(1)}

header_path, library_path, character = sys.argv[1:]
header = re.sub(r"//.*", "", open(header_path, encoding="utf-8").read())
library = ctypes.CDLL(library_path)
library.rigwork_last_error.restype = ctypes.c_char_p
HANDLES = set(re.findall(r"struct (\w+) \{\s*uint64_t bits;", header))
GROWABLE = set(re.findall(r"struct (\w+) \{\s*size_t size;", header))


class Floats(ctypes.Structure):
    """Passes as a struct of floats does."""

    @staticmethod
    def of(count):
        return type("Floats", (Floats,), {"_fields_": [(f"f{index}", ctypes.c_float) for index in range(count)]})(*[1] * count)


def call(name, *arguments):
    assert getattr(library, f"rigwork_{name}")(*arguments) == OK, (name, library.rigwork_last_error())


def create(name, *arguments):
    handle = ctypes.c_uint64()
    call(name, *arguments, ctypes.byref(handle))
    return handle


class Objects(dict):
    """One live object of each kind, made when first asked for."""

    def __missing__(self, kind):
        one = ctypes.c_size_t(1)
        self[kind] = {
            "RigworkModel": lambda: create("model_load", character.encode(), None),
            "RigworkRig": lambda: create("rig_create", self["RigworkModel"]),
            "RigworkGraph": lambda: create("graph_create", self["RigworkRig"], GRAPH, ctypes.c_size_t(len(GRAPH))),
            "RigworkRenderer": lambda: create("renderer_create_offscreen", 8, 8),
            "RigworkInstance": lambda: create("scene_add", self["RigworkScene"], self["RigworkModel"], None, one),
        }.get(kind, lambda: create(f"{kind[7:].lower()}_create"))()
        if kind == "RigworkInstance":
            call("crowd_attach", self["RigworkScene"], ctypes.byref(self[kind]), one, self["RigworkRig"])
        return self[kind]

    def destroy(self, kind):
        handle = self[kind]
        del self[kind]
        if kind == "RigworkInstance":
            call("scene_remove", self["RigworkScene"], ctypes.byref(handle), ctypes.c_size_t(1))
        else:
            call(f"{kind[7:].lower()}_destroy", handle)
        return handle


def good_argument(kind, is_pointer, is_input):
    if kind in HANDLES and not is_pointer:
        return objects[kind]
    if kind in HANDLES and is_input:
        return ctypes.byref(objects[kind])
    if kind == "char":
        return b"/no such folder/name"
    if is_pointer:
        # Room for any one result, with the least size in a struct that has one.
        return (ctypes.c_size_t * 65536)(ctypes.sizeof(ctypes.c_size_t) if kind in GROWABLE else 0)
    by_value = {"RigworkVec3": 3, "RigworkQuat": 4, "RigworkBounds": 6}
    if kind in ("RigworkCommandBuffer", "RigworkNextPass"):
        return None
    return Floats.of(by_value[kind]) if kind in by_value else NUMBERS[kind]


objects = Objects()
stale = {kind: objects.destroy(kind) for kind in sorted(HANDLES - {"RigworkInstance"})}
prototypes = re.findall(r"RigworkResult (rigwork_\w+)\(([^)]*)\);", header)
assert len(prototypes) == len(re.findall(r"RigworkResult rigwork_", header)) > 0
refusals = 0

for name, listed in prototypes:
    function = getattr(library, name)
    parameters = [
        (re.sub(r"\b(const|struct)\b|\*", " ", text).split()[0], "*" in text, text.strip().startswith("const") and "**" not in text)
        for text in listed.split(",")
    ]
    for index, (kind, is_pointer, is_input) in enumerate(parameters):

        def result_with(bad):
            arguments = [good_argument(*parameter) for parameter in parameters]
            return function(*arguments[:index], bad, *arguments[index + 1 :])

        if kind in HANDLES and (is_input or not is_pointer):
            foreign = objects["RigworkView" if kind != "RigworkView" else "RigworkBuilder"]
            gone = objects.destroy(kind) if kind == "RigworkInstance" else stale[kind]
            for bad in [ctypes.c_uint64(0), gone, ctypes.c_uint64(2**64 - 1)] + [foreign] * (kind != "RigworkInstance"):
                result = result_with(ctypes.byref(bad) if is_pointer else bad)
                assert result == ERROR_HANDLE and kind[7:].lower().encode() in library.rigwork_last_error(), (name, index, bad, result)
                refusals += 1
        if is_pointer:
            assert result_with(None) not in (ERROR_HANDLE, ERROR_PANIC), (name, index, library.rigwork_last_error())

    # The refusals above mean something only if good handles are taken.
    result = function(*[good_argument(*parameter) for parameter in parameters])
    assert result not in (ERROR_HANDLE, ERROR_PANIC), (name, library.rigwork_last_error())
    if name.endswith(("_destroy", "_dispose", "_remove", "_detach")):
        objects = Objects()

print(f"{len(prototypes)} calls refused {refusals} bad handles, and none failed on a null pointer")
