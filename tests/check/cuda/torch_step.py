"""A few training steps, with pinned uploads and a side stream. Exits 77 without PyTorch."""

import sys

try:
    import torch
except ImportError:
    sys.exit(77)


def train() -> bool:
    torch.manual_seed(1)
    model = torch.nn.Sequential(
        torch.nn.Linear(32, 64), torch.nn.ReLU(), torch.nn.Linear(64, 4)
    ).cuda()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    inputs = torch.randn(128, 32).pin_memory()
    labels = torch.randint(4, (128,)).cuda()
    uploads = torch.cuda.Stream()
    losses = []
    for _ in range(5):
        with torch.cuda.stream(uploads):
            batch = inputs.to("cuda", non_blocking=True)
        torch.cuda.current_stream().wait_stream(uploads)
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(batch), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    torch.cuda.empty_cache()
    return losses[-1] < losses[0]


if not torch.cuda.is_available():
    sys.exit(77)
sys.exit(0 if train() else 1)
