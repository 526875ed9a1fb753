# Sourced by the scripts. Installs missing system packages on Debian and Ubuntu, and names them elsewhere.

missing_packages=()
missing_names=()

# need NAME PACKAGE COMMAND...: notes that NAME is missing unless COMMAND succeeds.
need() {
    local name=$1 package=$2
    shift 2
    if ! "$@" >/dev/null 2>&1; then
        missing_names+=("$name")
        missing_packages+=("$package")
    fi
}

has_library() {
    PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -F "$1" || compgen -G "${VULKAN_SDK:-/usr/local}/lib/${1%%.so*}*"
}

# has_vulkan_manifest KIND PATTERN: looks where the Vulkan loader looks.
has_vulkan_manifest() {
    local folder
    for folder in /usr/share /usr/local/share /etc /opt/homebrew/share "${VULKAN_SDK:-/usr}/share"; do
        compgen -G "$folder/vulkan/$1/$2" && return
    done
    return 1
}

need_runtime() {
    need "a C compiler" build-essential command -v cc
    need "the Vulkan loader" libvulkan1 has_library libvulkan.so.1
    need "a Vulkan driver (Mesa's lavapipe needs no GPU)" mesa-vulkan-drivers has_vulkan_manifest icd.d '*.json'
}

need_validation_layers() {
    need "the Vulkan validation layers" vulkan-validationlayers \
        has_vulkan_manifest explicit_layer.d 'VkLayer_khronos_validation.json'
}

need_window_libraries() {
    [ "$(uname)" = Linux ] || return 0
    need "libxkbcommon-x11" libxkbcommon-x11-0 has_library libxkbcommon-x11.so.0
    need "libXcursor" libxcursor1 has_library libXcursor.so.1
    need "libXi" libxi6 has_library libXi.so.6
    need "libX11-xcb" libx11-xcb1 has_library libX11-xcb.so.1
}

# Fails, after naming what to install, when something is missing and cannot be installed.
install_missing() {
    [ ${#missing_packages[@]} -gt 0 ] || return 0
    echo "Missing:" >&2
    printf '  %s\n' "${missing_names[@]}" >&2
    if ! command -v apt-get >/dev/null; then
        echo "Install them with this system's package manager. Debian calls them: ${missing_packages[*]}" >&2
        return 1
    fi
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
    echo "Installing with apt-get: ${missing_packages[*]}" >&2
    # One unreachable third-party source should not stop the install.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing_packages[@]}" >&2 || return 1
    missing_packages=()
    missing_names=()
}
