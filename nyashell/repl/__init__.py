"""The face at the terminal: the editor, questions and rendering."""
