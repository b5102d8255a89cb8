"""Takes one program from its analysis to its checked text, and says what became of each flow."""
