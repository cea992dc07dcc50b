"""Trains a small spatial transformer to undo warps of a photo, and gets the same weights each run.

python examples/spatial_transformer.py data/coffee.png [--device cuda] [--out undone.png]

The network sees the photo turned, zoomed and shifted, and predicts the affine map that brings it
back. It is never told the warp: its only loss is the difference from the original pixels.
"""

import argparse
import hashlib
import os
from pathlib import Path

import torch
from torch import Tensor, nn

import tercet as tc
import tercet.torch as tt

SIDE = 32
BATCH = 16
IDENTITY = torch.eye(2, 3)

# The photo's border shows in no warp of this zoom.
CENTRE = 0.6 * IDENTITY


def load(path: Path, device: str) -> Tensor:
    """[1, 3, 64, 64], from 0 to 1."""
    photo = torch.from_dlpack(tc.read_image(path, device="cpu")).to(device)
    return tt.interpolate(photo[None] / 255, 2 * SIDE, mode="bilinear", antialias=True)


def draw_warps(count: int, generator: torch.Generator) -> Tensor:
    """[count, 2, 3]: turns of up to 0.3 radians, zooms of a tenth, and shifts of 2 pixels."""
    angle, zoom, right, down = torch.rand(4, count, generator=generator) * 2 - 1
    cosine, sine = (1 + zoom / 10) * (0.3 * angle).cos(), (1 + zoom / 10) * (0.3 * angle).sin()
    return torch.stack([cosine, -sine, right / 8, sine, cosine, down / 8], 1).view(count, 2, 3)


def view(photo: Tensor, maps: Tensor, side: int = SIDE) -> Tensor:
    """The photo through each of the maps."""
    photos = photo.expand(len(maps), -1, -1, -1)
    return tt.spatial_transformer(photos, maps.to(photo.device), (side, side))


class Transformer(nn.Module):  # type: ignore[misc]
    """Looks at an image, and resamples it through the map that it predicts."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.Linear(3 * 4 * 4, 16)
        self.hidden = nn.Linear(16 * 7 * 7, 32)
        self.output = nn.Linear(32, 6)
        nn.init.zeros_(self.output.weight)  # It starts by changing nothing.
        nn.init.zeros_(self.output.bias)

    def locate(self, images: Tensor) -> Tensor:
        patches = tt.unfold(4 * (images - 0.4), 4, stride=2)
        features = self.filters(patches.mT).mT.unflatten(2, (15, 15)).relu()
        hidden = self.hidden(tt.max_pool2d(features, 3, 2).flatten(1)).relu()
        return IDENTITY.to(images.device) + 0.2 * self.output(hidden).view(-1, 2, 3)

    def forward(self, images: Tensor) -> Tensor:
        grid = tt.affine_grid(self.locate(images), images.shape)
        return tt.grid_sample(images, grid, padding_mode="border")


def difference(images: Tensor, original: Tensor) -> Tensor:
    """Leaves out the margin, which a warp may have cut off."""
    return (images - original)[..., 4:-4, 4:-4].abs().mean()


def train(photo: Tensor, steps: int = 200, seed: int = 0) -> Transformer:
    torch.manual_seed(seed)
    generator = torch.Generator().manual_seed(seed)
    model = Transformer()
    model.to(photo.device)
    optimizer = torch.optim.Adam(model.parameters(), 3e-3, betas=(0.8, 0.95))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    original = view(photo, CENTRE[None])
    for _ in range(steps):
        optimizer.zero_grad()
        warped = view(photo, CENTRE[:, :2] @ draw_warps(BATCH, generator))
        difference(model(warped), original).backward()
        optimizer.step()
        schedule.step()
    return model


def misplacement(warps: Tensor, maps: Tensor) -> float:
    """How far a pixel ends up from where it began, on average, after both; in pixels."""
    both = warps[..., :2] @ maps
    both[..., 2] += warps[..., 2]
    offsets = tt.affine_grid(both - IDENTITY, (SIDE, SIDE))
    return float(offsets.norm(dim=-1).mean()) * SIDE / 2


def evaluate(model: Transformer, photo: Tensor) -> tuple[float, float, Tensor]:
    """On warps that it has not seen: the misplacement without it and with it, and a picture."""
    warps = draw_warps(64, torch.Generator().manual_seed(12345))
    with torch.no_grad():
        warped = view(photo, CENTRE[:, :2] @ warps)
        maps, undone = model.locate(warped).cpu(), model(warped)
    picture = torch.cat([torch.cat(list(row[:8]), 2) for row in (warped, undone)], 1)
    return misplacement(warps, IDENTITY[None]), misplacement(warps, maps), picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photo", type=Path)
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--out", type=Path, help="a picture of warped photos above undone ones")
    options = parser.parse_args()

    # With PyTorch's own grid_sample, this makes the backward pass an error on a GPU.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True)

    photo = load(options.photo, options.device)
    model = train(photo)
    before, after, picture = evaluate(model, photo)
    weights = nn.utils.parameters_to_vector(model.parameters()).detach().cpu().numpy()
    print(
        f"pixels are misplaced by {before:.2f} after a warp, and by {after:.2f} once it is undone"
    )
    print(f"weights: {hashlib.sha256(weights).hexdigest()[:16]}")
    if options.out:
        tc.write_image(options.out, tc.from_dlpack((255 * picture).round().byte().cpu()))


if __name__ == "__main__":
    main()
