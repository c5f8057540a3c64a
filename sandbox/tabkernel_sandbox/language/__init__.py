"""The language rules: which Python a cell may write, and what it can reach from there."""


class Refused(Exception):
    """Something that cells may not do. The message gives the reason and the alternative."""


class RefusedAttribute(Refused, AttributeError):
    pass


class RefusedImport(Refused, ImportError):
    pass


class RefusedSyntax(Refused, SyntaxError):
    pass
