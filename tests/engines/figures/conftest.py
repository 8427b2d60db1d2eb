import pytest


@pytest.fixture
def saved(tmp_path):
    def save(image, **options):
        path = tmp_path / f"picture{len(list(tmp_path.iterdir()))}"
        image.save(path, "PNG", **options)
        return path

    return save
