"""PyInstaller's own hook, less the Qt plugins that would bring in GTK, OpenGL and a VNC server."""

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_UNUSED = (
    *("egldeviceintegrations", "generic", "wayland-graphics-integration", "xcbglintegrations"),
    *("eglfs", "gtk3", "linuxfb", "minimal", "virtualkeyboard", "vkkhrdisplay", "vnc"),
    *("qpdf", "qtga", "qwbmp"),
)

hiddenimports, _plugins, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in _plugins
    if not any(word in source.rpartition("plugins")[2] for word in _UNUSED)
]
