"""All that the referee does differently on Windows. Both modules offer the same names."""

import sys

if sys.platform == "win32":
    from botfray.referee.system import windows as _system
else:
    from botfray.referee.system import posix as _system

OutputPipe = _system.OutputPipe
ProcessGroup = _system.ProcessGroup
Socket = _system.Socket
address_of = _system.address_of
starting_without_ctrl_c = _system.starting_without_ctrl_c
inherited_number = _system.inherited_number
path_for_tools = _system.path_for_tools
listening = _system.listening
new_event_loop = _system.new_event_loop
SERVER_OPTIONS = _system.SERVER_OPTIONS
