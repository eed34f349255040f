<?xml version="1.0"?>
<!-- The navigator and a simulated vehicle. With no arguments, the paper's setting. -->
<launch>
  <arg name="scenario" default="paper"
       description="A shipped scenario: paper, paper2, field, emitters, gnss, deadspot or survey"/>
  <arg name="mission" default="$(find-pkg-share minimax_nav)/config/$(var scenario).mission.yaml"
       description="A mission file, in place of the scenario's"/>
  <arg name="world" default="" description="A world file; by default the one beside the mission"/>
  <arg name="namespace" default="/" description="The vehicle's namespace"/>
  <arg name="memory" default="none" description="The memory file, a folder for it, or none"/>
  <arg name="speed_up" default="15" description="Simulated seconds in each real one"/>
  <arg name="lockstep" default="" description="true takes each step as soon as it is answered"/>
  <arg name="flights" default="" description="End the simulator after this many flights"/>
  <arg name="seed" default="" description="Replaces the world's seed"/>
  <arg name="delay" default="" description="Seconds to wait before the first flight"/>
  <arg name="clock_topic" default="/clock" description="The simulator's clock"/>

  <include file="$(dirname)/navigator.launch.xml">
    <arg name="mission" value="$(var mission)"/>
    <arg name="use_sim_time" value="true"/>
  </include>

  <node pkg="minimax_nav" exec="simulator" namespace="$(var namespace)" output="screen">
    <env name="MINIMAX_NAV_END_WITH_PARENT" value="1"/>
    <param name="scenario" value="$(var mission)" type="str"/>
    <param name="world" value="$(var world)" type="str"/>
    <param name="speed_up" value="$(var speed_up)" type="str"/>
    <param name="lockstep" value="$(var lockstep)" type="str"/>
    <param name="flights" value="$(var flights)" type="str"/>
    <param name="seed" value="$(var seed)" type="str"/>
    <param name="delay" value="$(var delay)" type="str"/>
    <param name="use_sim_time" value="true" type="bool"/>
    <remap from="/clock" to="$(var clock_topic)"/>
  </node>
</launch>
