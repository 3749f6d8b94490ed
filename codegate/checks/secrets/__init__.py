"""Finding credentials in text, and hiding them."""

from codegate.checks.secrets.files import is_secret_file
from codegate.checks.secrets.scanner import SecretScanner

__all__ = ["SecretScanner", "is_secret_file"]
