"""Batches, crops and the log transform."""

import numpy as np
import pytest
import twistate
from twistate import BatchOptions, CropOptions, Engine

BOXES = [(0.1, 0.2, 0.6, 0.9)]


def test_options_have_the_librarys_defaults_and_checks():
    assert CropOptions().max_attempts == 100
    assert CropOptions(area_range=(0.5, np.float32(1))).area_range == [0.5, 1]
    assert BatchOptions(**BatchOptions(rank=1).to_json()) == BatchOptions(rank=1) != BatchOptions()
    with pytest.raises(twistate.Error, match="batchsize"):
        BatchOptions(batchsize=1)
    with pytest.raises(twistate.Error, match="base"):
        twistate.LogOptions(base=1)


def test_batch_indices_resume_through_a_checkpoint():
    options = BatchOptions(batch_size=4, shuffle=True)
    batches = twistate.BatchIndices(10, options, Engine(1))
    order = twistate.fill_permutation(Engine(1), np.empty(10, np.int64))
    assert batches.batches_per_epoch == 3
    assert batches.next().tolist() == order[:4].tolist()

    text = twistate.encode(twistate.Checkpoint({"data": batches.snapshot()}, batches.position()))
    checkpoint = twistate.decode_checkpoint(text)
    resumed = twistate.BatchIndices(10, options, Engine(2))
    resumed.restore(checkpoint.stream("data"), checkpoint.user)
    for _ in range(6):
        assert resumed.next().tolist() == batches.next().tolist()
    with pytest.raises(twistate.Error, match="samples"):
        twistate.BatchIndices(11, options, Engine()).restore(Engine(), checkpoint.user)


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("dtypes", [("u1", "i8"), ("f2", "?"), ("f4", "i2"), ("f8", "f4")])
def test_batches_outlive_the_next_batch(shuffle, dtypes):
    data = np.arange(60).astype(dtypes[0]).reshape(10, 1, 2, 3)
    labels = np.arange(10).astype(dtypes[1])
    options = BatchOptions(batch_size=4, channels=1, height=2, width=3, shuffle=shuffle)
    batches = twistate.Batches(data.copy(), labels.copy(), options, Engine(1))
    epoch = [batches.next() for _ in range(3)]
    assert sorted(np.concatenate([batch.indices for batch in epoch])) == list(range(10))
    for batch in epoch:
        np.testing.assert_array_equal(batch.data, data[batch.indices], strict=True)
        np.testing.assert_array_equal(batch.labels, labels[batch.indices], strict=True)

    other = twistate.Batches(data + 1, labels, options, Engine(1))
    with pytest.raises(twistate.Error, match="data"):
        other.restore(batches.snapshot(), batches.position())


def test_batches_refuse_arrays_of_objects():
    with pytest.raises(TypeError, match="labels"):
        twistate.Batches(np.zeros(2), np.zeros(2, object), BatchOptions())


def test_crops_cover_their_box(refused):
    options = CropOptions(min_object_covered=0.9)
    sampler, rng = twistate.CropSampler(options, seed=3, seed2=4), Engine.keyed(3, [4])
    assert (sampler.seed, sampler.options) == (3, options)
    for _ in range(20):
        crop = sampler.sample(300, 400, BOXES)
        assert crop == twistate.sample_crop(rng, 300, 400, np.array([BOXES]), options)
        bottom, right = crop.y + crop.height, crop.x + crop.width
        assert crop.box == pytest.approx((crop.y / 300, crop.x / 400, bottom / 300, right / 400))
        covered = (min(bottom, 180) - max(crop.y, 30)) * (min(right, 360) - max(crop.x, 80))
        assert covered >= 0.89 * 150 * 280
    with refused("invalid_argument", "four numbers"):
        sampler.sample(300, 400, [(0, 0, 1)])
    with refused("invalid_argument", "box"):
        sampler.sample(300, 400)
    assert sampler.snapshot() == rng.snapshot()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_log_transform(dtype, refused):
    values = np.arange(1, 7, dtype=dtype).reshape(2, 3)
    np.testing.assert_allclose(twistate.log_transform(values), np.log(values), 1e-6, strict=True)
    expected = np.log2(3 * values + 1)
    options = twistate.LogOptions(base=2, scale=3, shift=1)
    assert twistate.log_transform(values, values, options) is values
    np.testing.assert_allclose(values, expected, 1e-6)
    with refused("invalid_argument"):
        twistate.log_transform(values, np.empty(5, dtype))
