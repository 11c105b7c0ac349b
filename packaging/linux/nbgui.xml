<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nbgui-project">
    <comment>nbgui project</comment>
    <comment xml:lang="zh_CN">nbgui 项目</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="nbgui"/>
    <glob pattern="*.nbproject"/>
  </mime-type>
  <mime-type type="application/x-nbgui-model">
    <comment>nbgui model</comment>
    <comment xml:lang="zh_CN">nbgui 模型</comment>
    <sub-class-of type="application/zip"/>
    <icon name="nbgui"/>
    <glob pattern="*.nbmodel"/>
  </mime-type>
</mime-info>
