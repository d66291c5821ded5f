"""Bytes to arrays, and the operations that two analyses share.

Arrays are (rows, columns) or (rows, columns, RGB). Points and boxes are (x, y), from the top left corner.
"""
