def is_matrix(table):
    return False


def read_matrix(table): ...
