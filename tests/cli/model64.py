"""MT19937-64 as the C++ standard defines it, a word at a time. The Python tests use it too."""

from collections import deque

MASK = 2**64 - 1


class Model64:
    def __init__(self, seed=5489, window=None):
        """Starts as std::mt19937_64(seed), or after the 312 untempered words of `window`."""
        if window is None:
            window = [seed & MASK]
            for i in range(1, 312):
                window.append((6364136223846793005 * (window[-1] ^ window[-1] >> 62) + i) & MASK)
        self.window = deque(window, 312)

    def __call__(self):
        x = self.window
        y = x[0] >> 31 << 31 | x[1] & 2**31 - 1
        z = x[156] ^ y >> 1 ^ (y & 1) * 0xB5026F5AA96619E9
        x.append(z)
        z ^= z >> 29 & 0x5555555555555555
        z ^= z << 17 & 0x71D67FFFEDA60000
        z ^= z << 37 & 0xFFF7EEE000000000
        return z ^ z >> 43

    def words(self, count):
        return [self() for _ in range(count)]

    def text(self):
        """What the standard's operator<< writes."""
        return " ".join(map(str, self.window))


def after(seed, count):
    model = Model64(seed)
    model.words(count)
    return model


assert after(5489, 9999)() == 9981545732273789042  # which the standard requires
