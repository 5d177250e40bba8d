"""What the package raises. A message never holds a secret."""


class Error(Exception):
    """The base of all the others."""


class InputError(Error, ValueError):
    """A value is malformed, missing or ambiguous."""


class FileError(Error, ValueError):
    """A key file or a multisig file is damaged."""


class PassphraseError(Error):
    """The passphrase is wrong or missing."""


class RefusedError(Error):
    """Going on could lose or strand funds."""


class VerificationError(Error):
    """A signature in a transaction is not valid."""
