import ast

from siyaq.paths import PACKAGE, WORKFLOW
from siyaq.utils.imports import find_direct_imports


def get_module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


def test_direct_imports_match_the_syntax_tree():
    modules = set(map(get_module_name, PACKAGE.rglob("*.py")))
    for path in [*PACKAGE.rglob("*.py"), *(WORKFLOW / "scripts").rglob("*.py")]:
        expected = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                expected.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                expected.update(name if name in modules else node.module for name in names)
        assert set(map(get_module_name, find_direct_imports(path))) == expected & modules, path
