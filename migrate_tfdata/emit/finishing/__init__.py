"""The last touches to a module's new text: its imports, its long lines and its TODO comments."""
