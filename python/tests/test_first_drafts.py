"""Whole programs, as someone who knows NumPy first types them, against the same text in Python."""

import copy
import math

import numpy as np
import pytest

from mlir_offload import In, Out, clamped, each, host, kernel
from mlir_offload.random import normal

rng = np.random.default_rng(1)
DRAFTS = {}


def draft(decorator, *arguments):
    def note(function):
        DRAFTS[function.__name__] = decorator, function, arguments
        return function

    return note


@draft(host, rng.random((20, 2)), np.zeros((20, 2)), 0.3, 3)
def sph(pos, vel, h, steps):
    for _ in range(steps):
        d = pos[:, None, :] - pos[None, :, :]
        r2 = (d**2).sum(axis=-1)
        w = np.exp(-r2 / h**2) / (np.pi * h**2)
        rho = w.sum(axis=1)
        pressure = 0.1 * rho**2
        f = (pressure / rho**2)[:, None] + (pressure / rho**2)[None, :]
        acc = np.einsum("ij,ijk->ik", f * w, d) * 2 / h**2
        acc[:, 1] -= 9.8
        vel = vel + 0.01 * acc
        pos = pos + 0.01 * vel
        hit = pos[:, 1] < 0
        vel[hit, 1] *= -0.5
        pos = np.clip(pos, 0, 1)
    return pos, vel


@draft(host, 16, 12, 10)
def fdtd(nx, ny, steps):
    ez = np.zeros((nx, ny))
    hx = np.zeros((nx, ny - 1))
    hy = np.zeros((nx - 1, ny))
    probe = np.zeros(steps)
    for t in range(steps):
        hx = hx - 0.5 * np.diff(ez, axis=1)
        hy = hy + 0.5 * np.diff(ez, axis=0)
        ez[1:-1, 1:-1] += 0.5 * (np.diff(hy[:, 1:-1], axis=0) - np.diff(hx[1:-1], axis=1))
        ez[nx // 2, ny // 2] += math.exp(-(((t - 4) / 2) ** 2))
        probe[t] = ez[5, 5]
    return ez, probe


def smooth(u, f, h, n):
    for _ in range(n):
        u[1:-1] = 0.5 * (u[:-2] + u[2:] + h * h * f[1:-1])
    return u


def vcycle(u, f, h, level):
    u = smooth(u, f, h, 2)
    if level == 0:
        return u
    r = np.zeros_like(u)
    r[1:-1] = f[1:-1] + (u[:-2] - 2 * u[1:-1] + u[2:]) / h**2
    e = vcycle(np.zeros(len(u) // 2 + 1), r[::2], 2 * h, level - 1)
    u[::2] += e
    u[1::2] += 0.5 * (e[:-1] + e[1:])
    return smooth(u, f, h, 2)


@draft(host, rng.random(17))
def multigrid(f):
    u = np.zeros_like(f)
    for _ in range(3):
        u = vcycle(u, f, 1 / 16, 2)
    return u


@draft(host, rng.choice([-1, 1], (8, 8)), rng.random((4, 8, 8)), 0.4)
def ising(s, noise, beta):
    i, j = np.indices(s.shape)
    for t in range(len(noise)):
        nb = sum(np.roll(s, d, axis=a) for d in (-1, 1) for a in (0, 1))
        flip = (noise[t] < np.exp(-2 * beta * s * nb)) & ((i + j) % 2 == t % 2)
        s = np.where(flip, -s, s)
    return s, s.mean()


def sdf(p):
    return min(np.linalg.norm(p - np.array([0.0, 0, 3])) - 1, p[1] + 1)


@draft(kernel, np.zeros((6, 8, 3), "f4"))
def march(img: Out):
    h, w = img.shape[:2]
    for y, x in each((h, w)):
        d = np.array([(x - w / 2) / h, (h / 2 - y) / h, 1.0])
        d /= np.linalg.norm(d)
        t = 0.0
        for _ in range(40):
            s = sdf(t * d)
            if s < 1e-3:
                break
            t += s
        else:
            img[y, x] = (0.2, 0.3, 0.9)
            continue
        p = t * d
        n = np.array([sdf(p + 1e-3 * e) - sdf(p - 1e-3 * e) for e in np.eye(3)])
        img[y, x, :] = max(n[1] / np.linalg.norm(n), 0)


@draft(host, 100.0, 95.0, 0.05, 0.2, 12)
def binomial(spot, strike, r, sigma, n):
    dt = 1 / n
    u = math.exp(sigma * math.sqrt(dt))
    p = (math.exp(r * dt) - 1 / u) / (u - 1 / u)
    prices = spot * u ** np.arange(-n, n + 1, 2)
    v = np.maximum(strike - prices, 0)
    for _ in range(n):
        prices = prices[:-1] * u
        v = math.exp(-r * dt) * (p * v[1:] + (1 - p) * v[:-1])
        v = np.maximum(v, strike - prices)
    return v[0]


@draft(host, rng.random((30, 4)), rng.integers(0, 3, 30), rng.random((7, 4)), 5)
def knn(points, y, queries, k):
    d = (queries**2).sum(1)[:, None] - 2 * queries @ points.T + (points**2).sum(1)
    near = np.argsort(d, axis=1)[:, :k]
    votes = (y[near][:, :, None] == np.arange(3)).sum(axis=1)
    return votes.argmax(axis=1)


@draft(host, rng.random(16) + 0j)
def fft(x):
    n = len(x)
    rows = x.reshape(1, n)
    while rows.shape[0] < n:
        even, odd = rows[:, : rows.shape[1] // 2], rows[:, rows.shape[1] // 2 :]
        tw = np.exp(-1j * np.pi * np.arange(rows.shape[0]) / rows.shape[0])[:, None]
        rows = np.vstack([even + tw * odd, even - tw * odd])
    return rows.ravel()


@draft(host, rng.integers(0, 10, 40), rng.integers(0, 10, 40), 10)
def pagerank(src, dst, n):
    deg = np.bincount(src, minlength=n)
    rank = np.full(n, 1 / n)
    while True:
        new = np.zeros(n)
        np.add.at(new, dst, rank[src] / deg[src])
        new = 0.15 / n + 0.85 * new
        if np.abs(new - rank).sum() < 1e-9:
            break
        rank = new
    return rank


@draft(host, rng.random((12, 12)) < 0.2)
def bfs(adj):
    dist = np.full(len(adj), -1)
    frontier = np.array([0])
    level = 0
    while len(frontier) > 0:
        dist[frontier] = level
        frontier = np.flatnonzero(adj[frontier].any(axis=0) & (dist < 0))
        level += 1
    return dist


@draft(host, rng.random((7, 7)))
def floyd(d):
    for k in range(len(d)):
        d = np.minimum(d, d[:, k, None] + d[k, :])
    return d


BLUR = np.array([[1, 2, 1], [2, 4, 2], [1, 2, 1]]) / 16


@draft(host, rng.integers(0, 255, (9, 10)).astype("u1"))
def blur(img):
    h, w = img.shape
    p = np.pad(img.astype(np.float32), 1, mode="edge")
    out = 0
    for i in range(3):
        for j in range(3):
            out = out + BLUR[i, j] * p[i : i + h, j : j + w]
    return out.round().astype(np.uint8)


def lorenz(s):
    x, y, z = s
    return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])


@draft(host, rng.random((3, 6)), 0.01, 5)
def rk4(s, dt, n):
    path = np.empty((n, *s.shape))
    for i in range(n):
        k1 = lorenz(s)
        k2 = lorenz(s + dt / 2 * k1)
        k3 = lorenz(s + dt / 2 * k2)
        k4 = lorenz(s + dt * k3)
        s = s + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        path[i] = s
    return path


@draft(host, rng.random(3), 0.01, 5)
def euler(s, dt, n):
    for _ in range(n):
        s = s + dt * lorenz(s)
    return s


@draft(host, rng.random((30, 2)), 3)
def kmeans(points, k):
    c = points[:k]
    for _ in range(5):
        label = np.argmin(np.linalg.norm(points[:, None] - c[None], axis=2), axis=1)
        new = np.empty_like(c)
        for j in range(k):
            new[j] = points[label == j].mean(axis=0)
        if np.allclose(new, c):
            break
        c = new
    return c


@draft(host, rng.random((20, 3)).astype("f4"), rng.random(20) > 0.5)
def logistic(points, y):
    w = np.zeros(points.shape[1], np.float32)
    b = 0.0
    for _ in range(5):
        p = 1 / (1 + np.exp(-(points @ w + b)))
        w = w - 0.1 * points.T @ (p - y) / len(y)
        b -= 0.1 * np.mean(p - y)
    return w, b


@draft(host, 8, 9)
def mandel(w, h):
    x, y = np.meshgrid(np.linspace(-2, 1, w), np.linspace(-1, 1, h))
    c = x + 1j * y
    z = np.zeros_like(c)
    count = np.zeros(c.shape, int)
    for _ in range(10):
        m = np.abs(z) < 2
        z[m] = z[m] ** 2 + c[m]
        count += m
    return count


@draft(host, rng.random((8, 8)) < 0.4, 4)
def life(g, n):
    for _ in range(n):
        nb = np.zeros(g.shape, np.int32)
        for dx in (-1, 0, 1):
            for dy in (-1, 0, 1):
                if dx or dy:
                    nb += np.roll(np.roll(g, dx, 0), dy, 1)
        g = (nb == 3) | (g & (nb == 2))
    return g


@draft(host, rng.random(12).astype("f4"), 4)
def advect(u, n):
    k = np.linspace(0, 1, len(u))
    for _ in range(n):
        u = u + 0.1 * k * np.gradient(u)
    return u


@draft(host, rng.random((6, 6)))
def power_iteration(a):
    v = np.ones(len(a))
    for _ in range(50):
        w = a @ v
        lam = np.linalg.norm(w)
        v = w / lam
    return v, lam


@draft(host, rng.random(10), 20)
def wave(u0, n):
    u_prev, u = u0.copy(), u0.copy()
    for _ in range(n):
        u_next = np.zeros_like(u)
        u_next[1:-1] = 2 * u[1:-1] - u_prev[1:-1] + 0.25 * (u[2:] - 2 * u[1:-1] + u[:-2])
        u_prev, u = u, u_next
    return u


@draft(host, rng.random((6, 6)) + 6 * np.eye(6), rng.random(6))
def jacobi(a, b):
    diagonal = np.diag(a)
    rest = a - np.diag(diagonal)
    x = np.zeros_like(b)
    for it in range(100):
        x_new = (b - rest @ x) / diagonal
        if np.linalg.norm(x_new - x, ord=np.inf) < 1e-10:
            return x_new, it
        x = x_new
    return x, -1


@draft(kernel, rng.random((20, 3)), rng.random((5, 3)), np.zeros((5, 4), int))
def topk(points: In, queries: In, out: Out):
    for q in each(len(queries)):
        best = np.full(4, np.inf)
        idx = np.full(4, -1)
        for i, x in enumerate(points):
            d = np.sum((x - queries[q]) ** 2)
            j = 3
            if d < best[j]:
                while j > 0 and best[j - 1] > d:
                    best[j], idx[j] = best[j - 1], idx[j - 1]
                    j -= 1
                best[j], idx[j] = d, i
        out[q] = idx


@draft(kernel, rng.random((6, 7)), np.zeros((6, 7)))
def median(img: In, out: Out):
    for y, x in each(out):
        w = np.array([clamped(img)[y + i, x + j] for i in (-1, 0, 1) for j in (-1, 0, 1)])
        out[y, x] = np.sort(w)[4]


@draft(kernel, np.zeros(6), 7)
def asian(pay: Out, seed: int):
    def step(s, z):
        return s * math.exp(0.001 + 0.02 * z)

    for i in each(pay):
        s = total = 100.0
        for t in range(12):
            s = step(s, normal(seed, i, t))
            total += s
        pay[i] = max(total / 13 - 100, 0)


@draft(kernel, rng.random((4, 4)), rng.random((6, 3)), np.zeros((6, 3)))
def project(m: In, p: In, out: Out):
    for i in each(len(p)):
        q = m @ np.append(p[i], 1.0)
        out[i] = q[:3] / q[3] + np.einsum("ij,j", m[:3, :3], p[i])


@draft(host, rng.random(8), rng.random(8) * 8)
def pic(x, v):
    for _ in range(3):
        cell = (x * 4).astype(int) % 4
        rho = np.zeros(4)
        np.add.at(rho, cell, 1.0)
        field = np.cumsum(rho - rho.mean())
        v += 0.1 * np.interp(x, np.arange(4) / 4, field)
        x = (x + 0.1 * v) % 1
    return x


@pytest.mark.parametrize("name", DRAFTS)
def test_a_draft_agrees_with_python(name):
    def run(function):
        given = copy.deepcopy(arguments)
        results = function(*given)
        return *(results if isinstance(results, tuple) else [results] * (decorator is host)), *given

    decorator, plain, arguments = DRAFTS[name]
    wanted = run(plain if decorator is host else kernel(interpret=True)(plain))
    for ours, theirs in zip(run(decorator(opt_level=1)(plain)), wanted, strict=True):
        assert np.shape(ours) == np.shape(theirs)
        assert not np.ndim(ours) or ours.dtype == theirs.dtype
        np.testing.assert_allclose(ours, theirs, 1e-5, 1e-9)
