from shell import run


def test_the_image_has_no_root_user_and_no_compiler(image):
    root, config = image
    assert config["User"] == "10001:10001"
    names = {path.name for path in root.rglob("*") if not path.is_dir()}
    assert "libtorch_cpu.so" in names
    assert not names & {"cc", "gcc", "g++", "ld", "cmake", "micromamba", "python3", "torch.h"}
    print("MiB in /opt:", run("du", "-sm", root / "opt").split()[0])
