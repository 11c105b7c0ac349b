; The Windows installer, for Inno Setup 6. build.py gives Version and Frozen.

[Setup]
AppId=nbgui
AppName=nbgui
AppVersion={#Version}
DefaultDirName={autopf}\nbgui
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
DisableProgramGroupPage=yes
ChangesAssociations=yes
SolidCompression=yes
UninstallDisplayIcon={app}\nbgui-window.exe

[InstallDelete]
; An earlier version's libraries must not stay among the new ones.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Frozen}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\nbgui"; Filename: "{app}\nbgui-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.nbproject"; ValueType: string; ValueData: "nbgui.file"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\.nbmodel"; ValueType: string; ValueData: "nbgui.file"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\nbgui.file"; ValueType: string; ValueData: "nbgui file"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\nbgui.file\shell\open\command"; ValueType: string; ValueData: """{app}\nbgui-window.exe"" open ""%1"""

[Run]
Filename: "{app}\nbgui-window.exe"; Description: "Start nbgui"; Flags: postinstall nowait skipifsilent
