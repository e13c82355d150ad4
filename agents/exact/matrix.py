"""The best mix of one side of a small matrix game."""

from ...envs.engine.memory import Ints, Reals

_NO_GAIN = 1e-15
_LEAST_PIVOT = 1e-13
_MOST_PIVOTS_PER_LINE = 20


def best_mix(
    payoffs: Reals, rows: int, columns: int, mix: Reals, tableau: Reals, labels: Ints
) -> float:
    """Fill in the row player's `mix`, and give what it is sure to win.

    That figure is worked out afresh from the mix, so it holds even if rounding spoilt the search.
    """
    floor, safest, least, most = -2.0, 0, 2.0, -2.0
    for row in range(rows):
        worst = 2.0
        for column in range(columns):
            worst, most = min(worst, payoffs[row, column]), max(most, payoffs[row, column])
        least = min(least, worst)
        if worst > floor:
            floor, safest = worst, row
    if floor < _ceiling(payoffs, rows, columns):  # no saddle point
        for row in range(rows):
            for column in range(columns):
                tableau[row, column] = 1 + (payoffs[row, column] - least) / (most - least)
        _simplex(tableau, labels, rows, columns, mix)
        sure = worst_column(payoffs, rows, columns, mix)
        if sure > floor:
            return sure
    for row in range(rows):
        mix[row] = row == safest
    return floor


def worst_column(payoffs: Reals, rows: int, columns: int, mix: Reals) -> float:
    worst = 2.0
    for column in range(columns):
        expected = 0.0
        for row in range(rows):
            expected += mix[row] * payoffs[row, column]
        worst = min(worst, expected)
    return worst


def _ceiling(payoffs: Reals, rows: int, columns: int) -> float:
    ceiling = 2.0
    for column in range(columns):
        best = -2.0
        for row in range(rows):
            best = max(best, payoffs[row, column])
        ceiling = min(ceiling, best)
    return ceiling


def _simplex(tableau: Reals, labels: Ints, rows: int, columns: int, mix: Reals) -> None:
    """Solve the column player's linear programme. Its shadow prices are the row player's mix.

    Ours, since a sweep solves thousands of these and a call to SciPy's takes a millisecond.
    """
    for row in range(rows):
        tableau[row, columns], labels[0, row], mix[row] = 1.0, row, 0.0
    for column in range(columns):
        tableau[rows, column], labels[1, column] = -1.0, -1
    tableau[rows, columns] = 0.0
    for _ in range(_MOST_PIVOTS_PER_LINE * (rows + columns)):
        entering, leaving = 0, -1
        for column in range(columns):
            if tableau[rows, column] < tableau[rows, entering]:
                entering = column
        tightest = 0.0
        for row in range(rows):
            if tableau[row, entering] > _LEAST_PIVOT:
                room = tableau[row, columns] / tableau[row, entering]
                if leaving < 0 or room < tightest:
                    tightest, leaving = room, row
        if leaving < 0 or tableau[rows, entering] > -_NO_GAIN:
            break
        _pivot(tableau, rows, columns, leaving, entering)
        labels[0, leaving], labels[1, entering] = labels[1, entering], labels[0, leaving]
    total = 0.0
    for column in range(columns):
        if labels[1, column] >= 0 and tableau[rows, column] > 0:
            mix[labels[1, column]] = tableau[rows, column]
            total += tableau[rows, column]
    for row in range(rows):
        mix[row] = mix[row] / total if total > 0 else 1 / rows


def _pivot(tableau: Reals, rows: int, columns: int, leaving: int, entering: int) -> None:
    inverse = 1 / tableau[leaving, entering]
    tableau[leaving, entering] = 1.0
    for column in range(columns + 1):
        tableau[leaving, column] *= inverse
    for row in range(rows + 1):
        if row != leaving:
            factor, tableau[row, entering] = tableau[row, entering], 0.0
            for column in range(columns + 1):
                tableau[row, column] -= factor * tableau[leaving, column]
