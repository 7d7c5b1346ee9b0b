#compdef ferry

local -a commands=(
    'info:list the devices'
    'check:run a program, and report its pointer mistakes'
    'lint:find pointer mistakes in source'
    'layout:compare structs across targets'
    'gen:write descriptions, or OpenCL declarations, from a header'
)
if ((CURRENT == 2)); then
    _describe command commands
    compadd -- --help --version
    return
fi

local help='--help[show the help]' json='--json[report as JSON]'
shift words
((CURRENT--))
case $words[1] in
info)
    _arguments $help $json
    ;;
check)
    _arguments -S $help $json '--log-file[report to a file]:log:_files' \
        '*--suppressions[leave out known findings]:suppressions:_files' '(-)*::program:_normal'
    ;;
lint)
    _arguments -S $help $json '--sarif[report as SARIF]' \
        '-p[take flags from compile_commands.json]:build folder:_files -/' '*:source:_files'
    ;;
layout)
    _arguments -S $help $json '*--target[compare with this target]:triple:(host spir spir64)' \
        '--host[the host, if it is not this machine]:triple:' \
        '*--type[only this struct]:name:' '*:source:_files'
    ;;
gen)
    _arguments -S $help '--opencl[print OpenCL declarations]' \
        '*--type[only this struct or union]:name:' '*:header:_files'
    ;;
esac
