"""What every writer of files needs: safe names, whole files, spreadsheet cells, XML text and plain words."""
