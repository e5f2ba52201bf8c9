"""NumPy's functions that join, pad, contract and scatter, in host code, against NumPy."""

import numpy as np
import pytest
from kernel_support import from_source

from mlir_offload import Error, host

rng = np.random.default_rng(0)
GIVEN = {
    "v": rng.random(5),
    "w": np.array([3, 0, 3, 1, 3]),
    "m": rng.random((5, 5), np.float32),
    "p": rng.random((5, 3)),
    "t": rng.random((2, 5, 3)),
    "n": 2,
    "h": 0.3,
}
GROUPS = {
    "joins": """
        np.concatenate((m, p), axis=1); np.concatenate(([0], w)); np.concatenate((m, p), axis=None)
        np.stack([v, w * 2], axis=-1); np.hstack([v, 1.0, v[:n]]); np.hstack([m, p])
        np.vstack([v, m]); np.column_stack([v, p]); np.append(v, h); np.array([v, v * 2])""",
    "repeats": """
        np.pad(m, 1); np.pad(v, (2, n), constant_values=h); np.pad(p, ((1, 0), (7, 9)), "reflect")
        np.pad(p, 7, "symmetric"); np.pad(p, 4 * n, "wrap"); np.pad(w, n, "edge"); np.repeat(p, n)
        np.repeat(p, 2, axis=1); np.tile(v, (n, 2)); np.meshgrid(v, w[:3])[0]; np.roll(m, n)
        np.indices((n, 3))""",
    "einsum": """
        np.einsum("ij,jk", m, p); np.einsum("ji", p); np.einsum("ii", m); np.einsum("ii->i", m)
        np.einsum("i,j", v, w); np.einsum("ij,ij->i", p, p); np.einsum("...ij,...kj->...ik", t, t)
        np.einsum("i,ij,j->", v, m, v); np.einsum("ijk->kj", t); np.einsum("i,->i", v, h)
        t.transpose(1, 0, 2); t.swapaxes(0, 2); np.moveaxis(t, 0, -1); np.expand_dims(v, 1) * v
        np.tensordot(t, p); np.tensordot(m, t, (0, 1)); np.tensordot(v, w, 0); v; m.T""",
    "formulas": """
        np.arange(0, 1, h); np.arange(1.5, 3 * n, 0.1, dtype=np.float32); np.arange(3, 0, -h)
        v.clip(min=h); np.linalg.norm(v, np.inf); np.linalg.norm(w, 1); np.linalg.norm(m, "fro")
        np.diag(p); np.diag(w); np.tril(p, -1); np.triu(m); np.vdot(v * 1j, v); np.isclose(w, 3)
        np.allclose(v, v + 1e-9); np.array_equal(v, v[1:])""",
    "signals": """
        np.gradient(w); np.gradient(m, h, 2.0)[1]; np.gradient(t, h, axis=1); np.convolve(v, w[:2])
        np.convolve(v, w[:4], "same"); np.convolve(w[:2], v, "same"); np.convolve(w[:3], v, "valid")
        np.interp(4 * v - 1, np.arange(5) / 2, v); np.median(w[1:]); np.median(p, axis=1)
        np.histogram(p, 4, (0.25, 1))[0]; np.histogram(w, 3)[0]; np.histogram(m)[1]
        np.histogram(w, [0, 1, 3])[0]; np.histogram(w[:1], n)[1]; np.interp(h, v[:1], v[:1])""",
    "empty": """
        np.median(v[v > 9]); np.median(p[n:n], axis=0); np.histogram(v[v > 9], 3)[0]
        np.histogram(m[n:n], 3)[1]; np.histogram(w[n:n])[1]""",
}


def define(body):
    return from_source(f"def f({', '.join(GIVEN)}):\n    {body}\n")


def copies():
    return [x.copy() if isinstance(x, np.ndarray) else x for x in GIVEN.values()]


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize("group", GROUPS)
def test_functions(group, interpret):
    texts = [x.strip() for line in GROUPS[group].splitlines()[1:] for x in line.split(";")]
    plain = define(f"return {', '.join(texts)}")
    results = host(opt_level=0, interpret=interpret)(plain)(*copies())
    for text, ours, theirs in zip(texts, results, plain(*copies()), strict=True):
        assert np.shape(ours) == np.shape(theirs), text
        assert not np.ndim(ours) or ours.dtype == theirs.dtype, text
        np.testing.assert_allclose(ours, theirs, 1e-6, err_msg=text)


@pytest.mark.parametrize(
    "body",
    [
        "v[w] = v * 2; p[w, 1:] += 1; m[w, w[::-1]] = np.arange(5); w[w] = 7",
        "np.add.at(v, w, v); np.maximum.at(m[0], w, 0.5); np.subtract.at(t, (1, w), p)",
        "k = v > h; v[k] = v[k] ** 2; p[k, 1] *= -1; p[~k] = p[0]; m[m > h] += m[m > h]",
        "v[[0, -1]] = 0; p[:, [2, 0]] = p[:, [0, 2]]; m[0] = m[1, [0, 0, n, -1, 1]]",
        "z = v * 1j; z[w] = 2; b = w > 9; b[w] = True; v[:] = abs(z) + b",
    ],
)
def test_assignment_through_indices(body):
    plain, ours, theirs = define(body), copies(), copies()
    host(opt_level=1)(plain)(*ours)
    plain(*theirs)
    for got, wanted in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(got, wanted, 1e-6)


@pytest.mark.parametrize(
    "text, message",
    [
        ("np.concatenate([m, p])", "'m' has size 5, but 'p' has size 3, so they cannot join"),
        ("np.concatenate([m, v])", "must have one rank"),
        ("np.stack(m)", "a tuple or a list"),
        ("np.einsum('ij,j', p, v)", "has size 3 in dimension 1, but 'v' has size 5"),
        ("np.einsum('ii', p)", "the sizes 5 and 3 for the subscript 'i'"),
        ("np.einsum('ij,j', p)", "is for 2 operand"),
        ("np.einsum('ij->k', p)", "letters of the operands"),
        ("np.einsum('i', p)", "which has rank 2"),
        ("np.pad(v, 1, 'mean')", "takes the modes"),
        ("np.pad(v, -n)", "cannot have the size -2"),
        ("np.arange(0, 1, h - h)", "a step that is not 0"),
        ("np.add.at(v, w, v[1:])", "has size 5, but"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(Error, match=message) as caught:
        host(opt_level=0)(define(text))(*copies())
    assert caught.value.line == 2


def test_a_value_that_is_not_finite_reaches_only_its_neighbours():
    plain = from_source(
        "def f(a, b):\n"
        "    return np.convolve(a[:2], b), np.interp(a, np.arange(len(b)), b), np.convolve(b, a)\n"
    )
    a, b = np.array([0.5, 1.5, 2.5, 4.5]), np.array([1, -np.inf, 2, 3, np.nan, 5, 6, 7])
    np.testing.assert_equal(host(opt_level=1)(plain)(a, b), plain(a, b))
